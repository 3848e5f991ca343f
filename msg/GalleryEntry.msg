string name
uint32 enrolments
uint32 learned  # visits kept from very sure matches
string[] cues
bool weak       # the face was not seen from the front at any enrolment
