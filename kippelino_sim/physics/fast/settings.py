"""The stepper's own numbers, each with its reason. Those that all engines share arrive in the `Scene`."""

# Edges are rounded by this much, six times the slop, so that even under a blow the distance between two cores
# tells the depth. Flat sides and outlines keep their true size.
SKIN_MM = 0.12
# Rolling that is slower is resisted in proportion, which keeps the cost smooth. A piece that this lets
# creep is at a fifth of the speed that counts as rest, 50 mm from its pivot.
SLOW_ROLL_RAD_S = 0.002

# Steps shrink from the longest to the shortest so that no point travels further than this in one. A step
# damps a blow: against steps of 0.5 to 1 ms, these hide about one fall in 100, and twice these hide four.
SHORTEST_STEP_S = 0.001
LONGEST_STEP_S = 0.004
STEP_TRAVEL_MM = 0.3
# The springs take up their load in a few steps of this length, whatever the others are. Shorter ones leave
# the tower swaying on its springs, which tips a thin margin.
SEATING_STEP_S = 0.004

# Newton's method stops when what is left is this share of the top speed, plus what gravity adds in a step.
TOLERANCE = 0.01
MOST_ITERATIONS = 40  # it mostly takes two or three

# Rest is this speed for this long. It must not rise by a tenth meanwhile, as a topple's does: that grows
# e-fold in about √(height / g), so by over a fifth in this time, even in a tower of 200 mm.
REST_MM_S = 0.5
REST_S = 0.03
# Falls are mostly over by now. From here on, what only creeps is at rest by the rule of the other engines.
LATE_S = 1.0
