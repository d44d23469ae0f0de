"""The instructor's side: marking a class's hand-ins, and what can be learned from them."""
