# The example study. Only kind, path and columns are needed: the rest have sound defaults.
title: An example study
seed: 1
datasets:
  careers:
    kind: sequences
    title: School-to-work careers
    description: >-
      Simulated data: 800 made-up young people, followed month by month for six years after
      compulsory school. They describe no real population.
    path: data/simulated_careers.csv     # relative to this file
    id: id
    weights: weight
    columns: {from: m1, to: m72}
    states:
      employment: {label: Employment}
      FE: {label: Further education}
      HE: {label: Higher education}
      joblessness: {label: Joblessness, code: JL}
      school: {label: School}
      training: {label: Training}
    covariates: [sex, good_grades, parent_jobless, region]
    # predictors: [sex, good_grades]     # who is in each cluster; see also outcomes and by
    distances:
      om: {method: om, substitution: 2, indel: 1}
      hamming: {method: hamming}
      # rates: {method: om, substitution: trate, sweep: {indel: [0.5, 1, 2]}}
    algorithms: [ward, pam]
    k: {from: 2, to: 10}
    # choose: {algorithm: pam, k: 4}     # whatever is left out is chosen for you
  shoppers:
    kind: table
    title: How households shop for food
    description: >-
      Simulated data: a made-up survey of 900 households, with weights and a few missing answers.
      It describes no real population.
    path: data/simulated_shoppers.csv
    id: id
    weights: weight
    columns: {from: weekly_spend, to: reads_labels}    # numbers and answers, so FAMD
    supplementary: [age, household, area]              # these only describe the clusters
    # factorial: {axes: 4}               # by default, a few more than the usual rules keep
    algorithms: [ward, ward_kmeans]
    k: {from: 2, to: 8}
  commuting:
    kind: contingency
    title: How occupations travel to work
    description: >-
      Simulated data: made-up counts of workers by occupation and means of travel.
      They describe no real population.
    path: data/simulated_commuting.csv
    id: occupation
    columns: {from: car, to: home}
    k: {from: 2, to: 6}
