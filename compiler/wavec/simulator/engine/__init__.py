"""Runs `isa` code, one wave at a time. A wheel has this package compiled to one library, in the place of `entry`.

So that it means the same in C, the code keeps to what `native` offers, and every top-level name is unique in the
package. Integers are masked after any step that could wrap, `//` and `%` never see a negative number, and only `entry`
touches Python's objects.
"""
