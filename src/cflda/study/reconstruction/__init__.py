"""Looking for settings that give the paper's figures. It is post hoc, and enters no verdict."""
