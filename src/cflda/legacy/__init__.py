"""What only the files, pickles and programs of earlier releases need."""
