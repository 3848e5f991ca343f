string region    # what was described: hand, body or joints
string settings  # JSON; a classifier refuses settings other than its model's
uint32 index     # which hand or skeleton, in the message's list
uint32 columns   # values in a row; only dense H3DF and joints have more than one row
float32[] values
