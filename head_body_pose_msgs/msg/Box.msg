# A box in the image that has the header's stamp. Pixels, from the image's top left corner, with x
# to the right and y down: a whole VGA image is (0, 0, 640, 480). It may reach outside the image.
float64 x1  # left edge, pixels
float64 y1  # top edge, pixels
float64 x2  # right edge, pixels
float64 y2  # bottom edge, pixels
