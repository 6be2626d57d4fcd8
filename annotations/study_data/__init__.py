from annotations.study_data.columns import INPUTS, guess_columns, plain_table, still_present
from annotations.study_data.reading import SourceData, read_sources, sample

__all__ = ["INPUTS", "SourceData", "guess_columns", "plain_table", "read_sources", "sample", "still_present"]
