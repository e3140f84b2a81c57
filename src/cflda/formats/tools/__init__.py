"""The exports of labelling tools. Each is read on request, or where a sure sign shows it."""
