"""Turns the program of the measured copy into statistics, by doing to it roughly what ACO does.

Nothing runs that program, so these steps assume what a driver assumes, and keep no more than the figures need.
"""
