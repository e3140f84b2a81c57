"""The page for labelling texts. It needs the extra `cflda[serve]`."""
