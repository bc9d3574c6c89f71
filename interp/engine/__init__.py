"""The in-betweening engine: arrays in, arrays out, with no Django and no Torch.

Points are (x, y) in picture pixels, with pixel centres at +0.5. Images are indexed [row, column].
"""
