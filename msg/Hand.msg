uint32 id                     # the same while the hand stays in view; 0 if its publisher gives none
geometry_msgs/Point position  # the palm, in metres in the optical frame
float64 confidence            # that this is a hand
float64 resolution            # metres that one camera pixel covers at the hand
string side                   # the person's left or right, or unknown
Skeleton skeleton             # its owner; a track_id of 0 means that no body was seen
# 96x96, row by row, 0.256 m wide: metres behind the palm, NaN off the hand.
# Empty unless the hand is held up, clear of other things and within range.
float32[] patch
geometry_msgs/Vector3 direction  # in which a finger would point; zero if there is no patch
