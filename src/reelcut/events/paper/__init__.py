"""The method of Dimiccoli and Wendt (2019), as published."""
