# For cmake-lint. The layout is gersemi's.
format:
  line_width: 100
lint:
  # C0103 names, C0307 indentation, C0301 line length (messages are not split),
  # C0113 COMMENT, E1120 and E1126 forms that are newer than the linter.
  disabled_codes: [C0103, C0307, C0301, C0113, E1120, E1126]
  max_arguments: 6
