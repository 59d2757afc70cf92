"""`digitize.read`, and the engine that each choice of settings asks for."""
