"""Asks for a link as a program does, but connects to nothing, as Asker.java does."""

from pathlib import Path

from labcade._link import ask_for_link

print("chose", ask_for_link(Path.cwd()))
