"""Files of error spans and scores: MQM TSV, Appraise's ESA CSV and mt-metrics-eval's ratings."""
