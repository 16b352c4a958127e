"""The screen, JSON, Polars frames, plots and saved reports. All but the screen are generic over sections."""
