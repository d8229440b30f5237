function work = library_task(name)
% LIBRARY_TASK  Make a task's inputs, and give a function that does its work and returns numbers to check.
switch name
    case 'sort_vector'
        x = scattered(1e6);
        work = @() sort(x);
    case 'sort_with_order'
        x = scattered(1e6);
        work = @() second_output(@sort, x);
    case 'sort_columns'
        x = reshape(scattered(1e6), 1000, 1000);
        work = @() sort(x);
    case 'unique_numbers'
        x = ceil(5e4 * scattered(1e6));
        work = @() unique(x);
    case 'unique_words'
        words = some_words(5e4);
        work = @() numel(unique(words));
    case 'accumarray_sum'
        % Octave keeps the integer form of subscripts that it has seen, so these are made anew each time.
        x = scattered(1e6);
        groups = ceil(1000 * flipud(x));
        work = @() accumarray(groups + 1, x);
    case 'accumarray_counts'
        x = scattered(1e6);
        places = ceil(100 * [x, flipud(x)]);
        work = @() accumarray(places, 1);
    case 'accumarray_mean'
        x = scattered(1e5);
        groups = ceil(1000 * flipud(x));
        work = @() accumarray(groups, x, [], @mean);
    case 'interp1_linear'
        x = cumsum(0.5 + scattered(1000));
        at = x(1) + (x(end) - x(1)) * scattered(1e6);
        work = @() interp1(x, sin(x), at);
    case 'interp1_spline'
        x = cumsum(0.5 + scattered(1000));
        at = linspace(x(1), x(end), 2e5);
        work = @() interp1(x, sin(x), at, 'spline');
    case 'filter_recursive'
        x = scattered(1e6);
        work = @() filter([0.0048 0.0193 0.0289 0.0193 0.0048], [1 -2.3695 2.3140 -1.0547 0.1874], x);
    case 'filter_average'
        x = scattered(1e6);
        work = @() filter(ones(1, 32) / 32, 1, x);
    case 'conv2_3x3'
        x = reshape(scattered(1e6), 1000, 1000);
        work = @() conv2(x, [1 2 1; 2 4 2; 1 2 1] / 16, 'same');
    case 'conv2_15x15'
        x = reshape(scattered(512^2), 512, 512);
        kernel = reshape(scattered(225), 15, 15);
        work = @() conv2(x, kernel, 'same');
    case 'sparse_tridiagonal'
        matrix = spdiags(ones(2e5, 1) * [-1 2.5 -1], -1:1, 2e5, 2e5);
        work = solving(matrix);
    case 'sparse_grid_100'
        work = solving(grid_matrix(100, 0));
    case 'sparse_grid_300'
        work = solving(grid_matrix(300, 0));
    case 'sparse_unsymmetric'
        work = solving(grid_matrix(150, 0.4));
    case 'ode45_oscillator'
        slope = @(t, y) [y(2); (1 - y(1)^2) * y(2) - y(1)];
        work = @() last_state(slope, [0 100], [2; 0]);
    case 'cellfun_anonymous'
        cells = some_vectors(5e4);
        work = @() cellfun(@(v) 2 * v(1) + numel(v), cells);
    case 'cellfun_sum'
        cells = some_vectors(5e4);
        work = @() cellfun(@sum, cells);
    case 'cellfun_length'
        cells = some_vectors(2e5);
        work = @() cellfun('length', cells);
    case 'cellfun_text'
        words = some_words(5e4);
        work = @() double(char(cellfun(@upper, words, 'UniformOutput', false)));
    case 'sprintf_matrix'
        x = [1:1e5; scattered(1e5)'];
        work = @() double(sprintf('%d,%.6f\n', x));
    case 'sprintf_calls'
        work = @() labels(2e4);
    case 'regexprep_text'
        text = strjoin(some_words(5e4), ' ');
        work = @() double(regexprep(text, '([a-z]+)_(\d+)', '$2:$1'));
    case 'regexprep_words'
        words = some_words(2e4);
        work = @() double(char(regexprep(words, '\d+', '#')));
end
end

function x = scattered(n)
% The same numbers in (0, 1) from every runtime, with no order that a sort could use.
k = (1:n)';
x = (mod(mod(k .* k, 9999991) * 48271 + k * 7919, 9999991) + 0.5) / 9999991;
end

function words = some_words(n)
words = strsplit(strtrim(sprintf('item_%d ', ceil(5000 * scattered(n)))), ' ');
end

function cells = some_vectors(n)
lengths = ceil(8 * scattered(n))';
cells = mat2cell(scattered(sum(lengths))', 1, lengths);
end

function result = second_output(f, x)
[~, result] = f(x);
end

function matrix = grid_matrix(n, drift)
line = spdiags(ones(n, 1) * [-1 - drift, 2, -1 + drift], -1:1, n, n);
matrix = kron(speye(n), line) + kron(line, speye(n));
end

function work = solving(matrix)
side = scattered(size(matrix, 1));
work = @() solve_afresh(matrix, side);
end

function x = solve_afresh(matrix, side)
% The matrix has other values each time, so that neither runtime can use what it learnt of the last.
persistent factor
if isempty(factor), factor = 1; end
factor = 4 * factor;
x = (factor * matrix) \ (factor * side);
end

function y = last_state(slope, span, start)
[~, y] = ode45(slope, span, start, odeset('RelTol', 1e-8, 'AbsTol', 1e-10));
y = y(end, :);
end

function total = labels(n)
total = 0;
for k = 1:n
    total = total + numel(sprintf('%s %d: %.3f', 'step', k, k / 7));
end
end
