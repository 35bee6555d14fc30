# An estimated angle. The field that holds it says what it is measured from.

# False if the picture cannot tell. The value is then 0 and the half-width pi; neither is ever NaN.
bool valid

# Radians, from -pi to pi.
float32 value

# Radians. The true angle is within this of `value` nine times in ten.
float32 half_width_90
