"""From a typology to findings: who is in each cluster, what follows, and how sure that is."""
