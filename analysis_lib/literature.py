"""The works that reports and the manual cite.

The list at the end of docs/methods.md is the output of `python -m analysis_lib.literature`.
"""

REFERENCES = {
    "Abbott and Forrest 1986": "Abbott, A. and Forrest, J. (1986). Optimal matching methods for "
    "historical sequences. Journal of Interdisciplinary History 16(3), 471–494.",
    "Arthur and Vassilvitskii 2007": "Arthur, D. and Vassilvitskii, S. (2007). k-means++: the "
    "advantages of careful seeding. Proceedings of the 18th Annual ACM-SIAM Symposium on Discrete "
    "Algorithms, 1027–1035.",
    "Belbin, Faith and Milligan 1992": "Belbin, L., Faith, D. P. and Milligan, G. W. (1992). A "
    "comparison of two approaches to beta-flexible clustering. Multivariate Behavioral Research "
    "27, 417–433.",
    "Benzécri 1992": "Benzécri, J.-P. (1992). Correspondence Analysis Handbook. New York: Dekker.",
    "Besag and Clifford 1991": "Besag, J. and Clifford, P. (1991). Sequential Monte Carlo "
    "p-values. Biometrika 78(2), 301–304.",
    "Biernacki, Celeux and Govaert 2000": "Biernacki, C., Celeux, G. and Govaert, G. (2000). "
    "Assessing a mixture model for clustering with the integrated completed likelihood. IEEE "
    "Transactions on Pattern Analysis and Machine Intelligence 22(7), 719–725.",
    "Caliński and Harabasz 1974": "Caliński, T. and Harabasz, J. (1974). A dendrite method for "
    "cluster analysis. Communications in Statistics 3(1), 1–27.",
    "D’Agostino and Pearson 1973": "D’Agostino, R. B. and Pearson, E. S. (1973). Tests for "
    "departure from normality. Biometrika 60(3), 613–622.",
    "Diday 1971": "Diday, E. (1971). Une nouvelle méthode en classification automatique et "
    "reconnaissance des formes: la méthode des nuées dynamiques. Revue de Statistique Appliquée "
    "19(2), 19–33.",
    "Elzinga and Liefbroer 2007": "Elzinga, C. H. and Liefbroer, A. C. (2007). De-standardization "
    "of family-life trajectories of young adults: a cross-national comparison using sequence "
    "analysis. European Journal of Population 23(3), 225–250.",
    "Elzinga and Studer 2015": "Elzinga, C. H. and Studer, M. (2015). Spell sequences, state "
    "proximities, and distance metrics. Sociological Methods and Research 44(1), 3–47.",
    "Fasang and Liao 2014": "Fasang, A. E. and Liao, T. F. (2014). Visualizing sequences in the "
    "social sciences: relative frequency sequence plots. Sociological Methods and Research 43(4), "
    "643–676.",
    "Fraley and Raftery 2002": "Fraley, C. and Raftery, A. E. (2002). Model-based clustering, "
    "discriminant analysis and density estimation. Journal of the American Statistical "
    "Association 97(458), 611–631.",
    "Gabadinho and others 2010": "Gabadinho, A., Ritschard, G., Studer, M. and Müller, N. S. "
    "(2010). Indice de complexité pour le tri et la comparaison de séquences catégorielles. Revue "
    "des nouvelles technologies de l’information E-19, 61–66.",
    "Gabadinho and others 2011": "Gabadinho, A., Ritschard, G., Müller, N. S. and Studer, M. "
    "(2011). Analyzing and visualizing state sequences in R with TraMineR. Journal of Statistical "
    "Software 40(4), 1–37.",
    "Gabadinho and Ritschard 2013": "Gabadinho, A. and Ritschard, G. (2013). Searching for typical "
    "life trajectories applied to childbirth histories. In Levy, R. and Widmer, E. (eds), Gendered "
    "Life Courses, 287–312. Vienna: LIT.",
    "Gower 1966": "Gower, J. C. (1966). Some distance properties of latent root and vector methods "
    "used in multivariate analysis. Biometrika 53(3–4), 325–338.",
    "Gower 1971": "Gower, J. C. (1971). A general coefficient of similarity and some of its "
    "properties. Biometrics 27(4), 857–871.",
    "Greenacre 1993": "Greenacre, M. J. (1993). Correspondence Analysis in Practice. London: "
    "Academic Press.",
    "Hartigan and Wong 1979": "Hartigan, J. A. and Wong, M. A. (1979). Algorithm AS 136: a k-means "
    "clustering algorithm. Applied Statistics 28, 100–108.",
    "Helske, Helske and Chihaya 2023": "Helske, S., Helske, J. and Chihaya, G. K. (2023). From "
    "sequences to variables: rethinking the relationship between sequences and outcomes. "
    "Sociological Methodology 54(1), 27–51.",
    "Hennig 2007": "Hennig, C. (2007). Cluster-wise assessment of cluster stability. Computational "
    "Statistics and Data Analysis 52(1), 258–271.",
    "Hennig and Lin 2015": "Hennig, C. and Lin, C.-J. (2015). Flexible parametric bootstrap for "
    "testing homogeneity against clustering and assessing the number of clusters. Statistics and "
    "Computing, doi:10.1007/s11222-015-9566-5.",
    "Hollister 2009": "Hollister, M. (2009). Is optimal matching suboptimal? Sociological Methods "
    "and Research 38(2), 235–264.",
    "Horn 1965": "Horn, J. L. (1965). A rationale and test for the number of factors in factor "
    "analysis. Psychometrika 30(2), 179–185.",
    "Hubert and Arabie 1985": "Hubert, L. and Arabie, P. (1985). Comparing partitions. Journal of "
    "Classification 2(1), 193–218.",
    "Hubert and Levin 1976": "Hubert, L. and Levin, J. (1976). A general statistical framework for "
    "assessing categorical clustering in free recall. Psychological Bulletin 83, 1072–1080.",
    "Husson, Lê and Pagès 2010": "Husson, F., Lê, S. and Pagès, J. (2010). Exploratory "
    "Multivariate Analysis by Example Using R. Chapman and Hall.",
    "Jahidi": "Jahidi, R. Analyse des données. Course notes.",
    "Kaiser 1958": "Kaiser, H. F. (1958). The varimax criterion for analytic rotation in factor "
    "analysis. Psychometrika 23, 187–200.",
    "Kaiser 1974": "Kaiser, H. F. (1974). An index of factorial simplicity. Psychometrika 39(1), "
    "31–36.",
    "Kaufman and Rousseeuw 1990": "Kaufman, L. and Rousseeuw, P. J. (1990). Finding Groups in "
    "Data: An Introduction to Cluster Analysis. New York: Wiley.",
    "Lance and Williams 1967": "Lance, G. N. and Williams, W. T. (1967). A general theory of "
    "classificatory sorting strategies: 1. Hierarchical systems. The Computer Journal 9(4), "
    "373–380.",
    "Lebart, Morineau and Piron 1995": "Lebart, L., Morineau, A. and Piron, M. (1995). Statistique "
    "exploratoire multidimensionnelle. Dunod.",
    "Lesnard 2010": "Lesnard, L. (2010). Setting cost in optimal matching to uncover "
    "contemporaneous socio-temporal patterns. Sociological Methods and Research 38(3), 389–419.",
    "Lloyd 1982": "Lloyd, S. P. (1982). Least squares quantization in PCM. IEEE Transactions on "
    "Information Theory 28.",
    "Lumley 2004": "Lumley, T. (2004). Analysis of complex survey samples. Journal of Statistical "
    "Software 9, 1–19.",
    "Marteau 2009": "Marteau, P.-F. (2009). Time warp edit distances with stiffness adjustment for "
    "time series matching. IEEE Transactions on Pattern Analysis and Machine Intelligence 31(2), "
    "306–318.",
    "McArdle and Anderson 2001": "McArdle, B. H. and Anderson, M. J. (2001). Fitting multivariate "
    "models to community data: a comment on distance-based redundancy analysis. Ecology 82(1), "
    "290–297.",
    "Molliere": "Molliere, J.-L. Stratégie de classification pour de grands ensembles de données. "
    "La Revue de Modulad.",
    "Pagès 2004": "Pagès, J. (2004). Analyse factorielle de données mixtes. Revue de Statistique "
    "Appliquée 52(4), 93–111.",
    "Rao and Scott 1984": "Rao, J. N. K. and Scott, A. J. (1984). On chi-squared tests for "
    "multiway contingency tables with cell proportions estimated from survey data. Annals of "
    "Statistics 12(1), 46–60.",
    "Ritschard 2023": "Ritschard, G. (2023). Measuring the nature of individual sequences. "
    "Sociological Methods and Research 52(4), 2016–2049.",
    "Ritschard, Liao and Struffolino 2023": "Ritschard, G., Liao, T. F. and Struffolino, E. "
    "(2023). Strategies for multidomain sequence analysis in social research. Sociological "
    "Methodology 53(2), 288–322.",
    "Rousseeuw 1987": "Rousseeuw, P. J. (1987). Silhouettes: a graphical aid to the interpretation "
    "and validation of cluster analysis. Journal of Computational and Applied Mathematics 20, "
    "53–65.",
    "Sarle 1983": "Sarle, W. S. (1983). Cubic Clustering Criterion. SAS Technical Report A-108. "
    "Cary, NC: SAS Institute.",
    "Studer 2013": "Studer, M. (2013). WeightedCluster library manual: a practical guide to "
    "creating typologies of trajectories in the social sciences with R. LIVES Working Papers 24.",
    "Studer 2021": "Studer, M. (2021). Validating sequence analysis typologies using parametric "
    "bootstrap. Sociological Methodology 51(2), 290–318.",
    "Studer and others 2011": "Studer, M., Ritschard, G., Gabadinho, A. and Müller, N. S. (2011). "
    "Discrepancy analysis of state sequences. Sociological Methods and Research 40(3), 471–510.",
    "Studer and Ritschard 2016": "Studer, M. and Ritschard, G. (2016). What matters in differences "
    "between life trajectories: a comparative review of sequence dissimilarity measures. Journal "
    "of the Royal Statistical Society A 179(2), 481–511.",
    "Unterlerchner, Studer and Gomensoro 2023": "Unterlerchner, L., Studer, M. and Gomensoro, A. "
    "(2023). Back to the features: investigating the relationship between educational pathways and "
    "income using sequence analysis and feature extraction and selection approach. Swiss Journal "
    "of Sociology.",
    "Venables and Ripley 2002": "Venables, W. N. and Ripley, B. D. (2002). Modern Applied "
    "Statistics with S. Fourth edition. Springer.",
    "Ward 1963": "Ward, J. H. (1963). Hierarchical grouping to optimize an objective function. "
    "Journal of the American Statistical Association 58(301), 236–244.",
    "Westfall and Young 1993": "Westfall, P. H. and Young, S. S. (1993). Resampling-Based Multiple "
    "Testing: Examples and Methods for p-Value Adjustment. New York: Wiley.",
    "Yujian and Bo 2007": "Yujian, L. and Bo, L. (2007). A normalized Levenshtein distance metric. "
    "IEEE Transactions on Pattern Analysis and Machine Intelligence 29(6), 1091–1095.",
}


def bibliography() -> str:
    """Return the references as a Markdown list."""
    return "".join(f"- {full}\n" for full in sorted(REFERENCES.values()))


if __name__ == "__main__":
    print(bibliography(), end="")
