# The study of M. Studer's WeightedCluster manual. Export its data to this folder from R:
#   data(mvad, package = "TraMineR"); write.csv(mvad, "mvad.csv", row.names = FALSE)
title: School-to-work transitions
datasets:
  mvad:
    kind: sequences
    description: Young people in Northern Ireland, 1993 to 1999 (McVicar and Anyadike-Danes 2002).
    path: mvad.csv
    id: id
    weights: weight
    columns: {from: Sep.93, to: Jun.99}
    states:
      employment: {label: Employment}
      FE: {label: Further education}
      HE: {label: Higher education}
      joblessness: {label: Joblessness, code: JL}
      school: {label: School}
      training: {label: Training}
    covariates: [male, gcse5eq, Grammar, funemp]
    distances:
      custom:
        method: om
        indel: 1.5
        substitution:                    # in the order of `states`
          - [0, 1, 1, 2, 1, 1]
          - [1, 0, 1, 2, 1, 2]
          - [1, 1, 0, 3, 1, 2]
          - [2, 2, 3, 0, 3, 1]
          - [1, 1, 1, 3, 0, 2]
          - [1, 2, 2, 1, 2, 0]
    algorithms: [ward, pam]
    k: {from: 2, to: 20}
    choose: {algorithm: pam, k: 4}
    validation: false
