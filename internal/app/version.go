package app

// Version is the product's version, without a leading "v". A release sets it
// with the linker's -X flag.
var Version = "0.1.0"
