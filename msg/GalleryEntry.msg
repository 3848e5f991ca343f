string name
uint32 enrolments
uint32 learned  # visits kept from very sure matches
string[] cues
