import statistics

from fitting.reference import coefficients

from pureerm import least_squares


def test_prostate_table_3_2_of_the_elements_of_statistical_learning(reference_data):
    lines = (reference_data / "files" / "prostate_corrected.data").read_text().splitlines()
    *columns, y, train = zip(*(line.split()[-10:] for line in lines[1:] if line.strip()))
    columns = [list(map(float, column)) for column in columns]
    scales = [(statistics.mean(column), statistics.stdev(column)) for column in columns]
    rows = [n for n, flag in enumerate(train) if flag == "T"]
    X = [[(x[n] - mean) / spread for x, (mean, spread) in zip(columns, scales)] for n in rows]
    fit = least_squares(X, [float(y[n]) for n in rows])
    published = [2.465, 0.680, 0.263, -0.141, 0.210, 0.305, -0.288, -0.021, 0.267]
    assert (fit.rows, [round(w, 3) for w in coefficients(fit)]) == (67, published)
