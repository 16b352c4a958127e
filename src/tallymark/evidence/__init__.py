"""Tests on a table's own evidence that it is about to be misread. Each stops the run and names the option.

An innocent table passes them all untouched, so each asks for a pattern that chance or good practice does not make.
"""
