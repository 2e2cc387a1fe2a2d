# Generators and reference models that the test folders share.
