# Writes the made-up files beside it. Run it from this folder.
people <- data.frame(
  id = c("007", "8", "9"), weight = c(1, 0.1, NA), large = c(12345678901, 2, 3),
  state = factor(c("été", NA, "job")), born = as.Date(c("2020-04-03", NA, "1999-12-31")),
  seen = as.POSIXct(c("2020-04-03 10:30:00", NA, "1999-12-31 00:00:00"), tz = "UTC")
)
saveRDS(people, "people.rds")

labelled <- function(values, labels) structure(
  values, labels = labels, na_values = 9,
  class = c("haven_labelled_spss", "haven_labelled", "vctrs_vctr", "double")
)
survey <- structure(
  list(
    t1 = labelled(c(1, 2, 9), c(school = 1, job = 2, refused = 9)),
    mood = labelled(c(1, 2, 3), c(low = 1)), count = c(1L, NA, 3L), ok = c(TRUE, NA, FALSE),
    note = c("a", NA, "c")
  ),
  class = c("tbl_df", "tbl", "data.frame"), row.names = c(NA, -3L)
)
costs <- matrix(c(0, 1.5, 1.5, 0), 2, dimnames = list(c("A->", "B->"), c("A->", "B->")))
seed <- 1
save(people, survey, costs, seed, file = "several.RData")
