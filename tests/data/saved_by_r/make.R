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

Sys.setenv(TZ = "Europe/Paris")
odd <- data.frame(
  a = 1:3, size = factor(c("small", "large", NA), c("small", "medium", "large"), ordered = TRUE),
  a = 4:6, flag = factor(c(0, 1, 1)), row.names = c("Ann", "Bob", "Cy"), check.names = FALSE,
  day = as.POSIXct(c("2020-01-01", "2020-07-01", NA)),
  moment = as.POSIXct(c("2020-01-01 00:30", "2020-07-01 12:00", NA)),
  zoned = as.POSIXct(c("2020-01-01 00:30", "2020-07-01 12:00", NA), tz = "Asia/Tokyo")
)
odd$nested <- list(1, 2:3, "x")
odd$scaled <- scale(1:3)
odd$clock <- structure(c(16200, 93600, NA), units = "secs", class = c("hms", "difftime"))
odd$sex <- structure(
  c("M", "F", "M"), labels = c(Male = "M", Female = "F"), label = "Sex at birth",
  class = c("haven_labelled", "vctrs_vctr", "character")
)
counts <- table(size = c("s", "s", "l"), colour = c("red", "blue", "red"))
states <- matrix(c("A", "B", "B", NA), 2)
distances <- dist(c(a = 0, b = 1, c = 5, d = 12))
careers <- TraMineR::seqdef(
  data.frame(t1 = c("A", "B"), t2 = c(NA, "B"), t3 = c("B", NA)),
  labels = c("At school", "Busy"), cpal = c("#112233", "#445566"), weights = c(2, 0.5), start = 16
)
model <- lm(mpg ~ wt, mtcars[1:3, ])
save(odd, counts, states, distances, careers, model, file = "odd.RData")
saveRDS(data.frame(word = c("café", iconv("thé", "UTF-8", "latin1"))), "version2.rds", version = 2)
