"""The sections of `make bench`, and the means to time and print them."""
