string label
string task
uint32 takes
bool learned  # false if its clips are there but the model lacks them
