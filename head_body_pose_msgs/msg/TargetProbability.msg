# "robot" (the camera), a target's name, "person:" followed by an id, or "elsewhere".
string target

# From 0 to 1.
float32 probability
