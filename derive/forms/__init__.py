"""What is written, typed: names, one class for each construct, and the notation that leads to them."""
