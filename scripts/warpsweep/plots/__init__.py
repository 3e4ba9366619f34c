"""The figures and the HTML report of `warpsweep plot`."""
