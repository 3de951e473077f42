"""A whole class: intake from a learning system, the batch, the store, review and export."""
