"""Snow, sand and mud, after Sumner, O'Brien and Hodgins (1999): press, carry out, slump."""
