"""All code that uses Triton's internals, and so all handling of differences between releases.

The values that it returns to other code are typed. Each is a record, or an `object` that the caller
can only pass back.
"""
