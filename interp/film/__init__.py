"""FILM (Reda et al. 2022), for the motion that a mesh cannot draw. Arrays in, arrays out."""
