"""What the command writes: lines, tables, pages and plots."""
