string region    # what was described: hand
uint32 index     # which one, in the message's list
uint32 columns   # values in a row; only dense H3DF has more than one row
float32[] values
