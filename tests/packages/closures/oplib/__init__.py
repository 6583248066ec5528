"""Each kernel reads the number 100 in a different way, and stores 100 plus its argument."""
