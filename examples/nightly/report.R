regions <- read.delim("input_data.tsv", na.strings = "")
heading <- paste("Orders of", Sys.getenv("MILLRACE_PARAM_LEAST"), "or more")

dir.create("out", showWarnings = FALSE)
writeLines(c(heading, sprintf("%-6s %3d %9.2f", regions$region, regions$orders, regions$total)), "out/report.txt")

writeLines(paste0("regions=", nrow(regions)), Sys.getenv("MILLRACE_OUTPUTS"))
