# The example study. Only kind, path and columns are needed: the rest have sound defaults.
title: School-to-work careers
seed: 1
datasets:
  careers:
    kind: sequences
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
    distances:
      om: {method: om, substitution: 2, indel: 1}
      hamming: {method: hamming}
      # rates: {method: om, substitution: trate, sweep: {indel: [0.5, 1, 2]}}
    algorithms: [ward, pam]
    k: {from: 2, to: 10}
    # choose: {algorithm: pam, k: 4}     # whatever is left out is chosen for you
