"""Pretrained sentence encoders. Their libraries are imported only when one is opened."""
