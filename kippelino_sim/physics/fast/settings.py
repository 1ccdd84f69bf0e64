"""The stepper's own numbers, each with its reason. Those that all engines share arrive in the `Scene`."""

# Contacts are springs with dampers, as no solver makes stiff card and wood exactly rigid.
# One point sinks this far under the heaviest piece, so under twenty levels a joint gives by about the slop.
SINK_MM = 0.001
# The damper's time: about twice the spring's own, √(SINK / g) = 0.3 ms, is critical for one piece, and this
# is a little more. Nothing bounces.
RELAX_S = 0.001
# Edges are rounded by this much, which lets distances between cores stand in for depths. It is three times
# what twenty levels sink on a single point. Faces and outlines keep their true size.
SKIN_MM = 0.12
# Rolling that is slower is resisted in proportion, which keeps the cost smooth: 0.6° a second.
SLOW_ROLL_RAD_S = 0.01

# Steps shrink from the longest to the shortest so that no point travels further than this in one.
# A step of 8 ms damps a blow enough to hide about one fall in seventy, so it is kept for slow motion.
SHORTEST_STEP_S = 0.002
LONGEST_STEP_S = 0.008
STEP_TRAVEL_MM = 0.3

# Newton's method stops when what is left is this share of the top speed, plus what gravity adds in a step.
TOLERANCE = 0.01
MOST_ITERATIONS = 40  # it mostly takes two or three

# Rest is this speed for this long, and not rising. A load that is past its support by more than the
# rolling resistance gathers speed all that time.
REST_MM_S = 0.5
REST_S = 0.03
# Falls take well under a second. What still moves after this long goes to PyBullet.
GIVE_UP_S = 3.0
