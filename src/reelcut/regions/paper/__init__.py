"""The method of Ghafarianzadeh, Blaschko and Sibley (2014), and its baselines."""
