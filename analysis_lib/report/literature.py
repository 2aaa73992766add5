"""The methods as a paper names them, and the works that it cites."""

_REVIEW, _BOOK = "(Studer and Ritschard 2016)", "(Kaufman and Rousseeuw 1990)"
_WARD = "Ward’s hierarchical method (Ward 1963)"

DISTANCES = {
    "om": "optimal matching (Abbott and Forrest 1986)",
    "lcs": f"the longest common subsequence {_REVIEW}",
    "lcp": "the longest common prefix",
    "rlcp": "the longest common suffix",
    "hamming": f"the Hamming distance {_REVIEW}",
    "dhd": "the dynamic Hamming distance (Lesnard 2010)",
    "om_spell": f"optimal matching of spells {_REVIEW}",
    "om_loc": f"localised optimal matching {_REVIEW}",
    "om_slen": f"optimal matching sensitive to spell length {_REVIEW}",
    "om_stran": f"optimal matching of transitions {_REVIEW}",
    "twed": "the time warp edit distance",
    "chi2": f"the chi-squared distance between state distributions {_REVIEW}",
    "euclid": f"the Euclidean distance between state distributions {_REVIEW}",
    "nms": f"the number of matching subsequences {_REVIEW}",
    "nms_mst": f"matching subsequences weighted by their shared time {_REVIEW}",
    "svr_spell": f"the subsequence vector representation of spells {_REVIEW}",
    "euclidean": "the Euclidean distance",
    "gower": "Gower’s coefficient (Gower 1971)",
    "matching": "simple matching",
    "jaccard": "Jaccard’s distance",
    "given": "a matrix computed beforehand",
}
ANALYSES = {
    "pca": "a principal component analysis",
    "mca": "a multiple correspondence analysis",
    "famd": "a factor analysis of mixed data",
    "ca": "a correspondence analysis",
}
ALGORITHMS = {
    "ward": _WARD,
    "diana": f"divisive hierarchical clustering {_BOOK}",
    "pam": f"partitioning around medoids {_BOOK}",
    "ward_pam": f"partitioning around medoids {_BOOK}, started from {_WARD}",
    "clara": f"partitioning around the medoids of samples {_BOOK}",
    "kmeans": "k-means",
    "ward_kmeans": f"{_WARD}, consolidated by k-means (Hartigan and Wong 1979)",
    "mclas1": "Molliere’s MCLAS1 strategy, which combines k-means with Ward’s method",
    "mclas": "Molliere’s MCLAS strategy, which combines k-means with Ward’s method",
    "dynamic_clouds": "Diday’s dynamic clouds",
    "given": "a partition made beforehand",
}
REFERENCES = {
    "Abbott and Forrest 1986": "Abbott, A. and Forrest, J. (1986). Optimal matching methods for "
    "historical sequences. Journal of Interdisciplinary History 16(3), 471–494.",
    "Gower 1971": "Gower, J. C. (1971). A general coefficient of similarity and some of its "
    "properties. Biometrics 27(4), 857–871.",
    "Hartigan and Wong 1979": "Hartigan, J. A. and Wong, M. A. (1979). Algorithm AS 136: a k-means "
    "clustering algorithm. Applied Statistics 28(1), 100–108.",
    "Hennig 2007": "Hennig, C. (2007). Cluster-wise assessment of cluster stability. Computational "
    "Statistics and Data Analysis 52(1), 258–271.",
    "Hennig and Lin 2015": "Hennig, C. and Lin, C.-J. (2015). Flexible parametric bootstrap for "
    "testing homogeneity against clustering and assessing the number of clusters. Statistics and "
    "Computing 25(4), 821–833.",
    "Hubert and Arabie 1985": "Hubert, L. and Arabie, P. (1985). Comparing partitions. Journal of "
    "Classification 2(1), 193–218.",
    "Kaufman and Rousseeuw 1990": "Kaufman, L. and Rousseeuw, P. J. (1990). Finding Groups in "
    "Data: An Introduction to Cluster Analysis. New York: Wiley.",
    "Lesnard 2010": "Lesnard, L. (2010). Setting cost in optimal matching to uncover "
    "contemporaneous socio-temporal patterns. Sociological Methods and Research 38(3), 389–419.",
    "Rousseeuw 1987": "Rousseeuw, P. J. (1987). Silhouettes: a graphical aid to the interpretation "
    "and validation of cluster analysis. Journal of Computational and Applied Mathematics 20, "
    "53–65.",
    "Studer 2013": "Studer, M. (2013). WeightedCluster library manual: a practical guide to "
    "creating typologies of trajectories in the social sciences with R. LIVES Working Papers 24.",
    "Studer and Ritschard 2016": "Studer, M. and Ritschard, G. (2016). What matters in differences "
    "between life trajectories: a comparative review of sequence dissimilarity measures. Journal "
    "of the Royal Statistical Society A 179(2), 481–511.",
    "Ward 1963": "Ward, J. H. (1963). Hierarchical grouping to optimize an objective function. "
    "Journal of the American Statistical Association 58(301), 236–244.",
    "Westfall and Young 1993": "Westfall, P. H. and Young, S. S. (1993). Resampling-Based Multiple "
    "Testing. New York: Wiley.",
}
