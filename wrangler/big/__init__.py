"""Tables past memory, and past one machine. docs/big.md tells how the parts fit together."""
