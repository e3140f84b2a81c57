"""What the study found: numbers, tables and figures. The templates put them into words.

Each module's `findings` gives a mapping, which is empty if the study has nothing on its subject.
"""
