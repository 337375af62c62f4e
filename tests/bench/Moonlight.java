// Times MoonLight on one formula, for space.py. Only its monitor is timed, in CPU time of its thread.
//
// Arguments: how it finds distances, the seconds to spend on repeats, and the formula in prefix form.
// It reads edges.txt and values.txt, and prints the least time and each place's robustness at time 0.

import static io.github.moonlightsuite.moonlight.offline.monitoring.spatialtemporal.SpatialTemporalMonitor.*;

import io.github.moonlightsuite.moonlight.core.formula.Interval;
import io.github.moonlightsuite.moonlight.core.space.*;
import io.github.moonlightsuite.moonlight.domain.*;
import io.github.moonlightsuite.moonlight.offline.monitoring.spatialtemporal.SpatialTemporalMonitor;
import io.github.moonlightsuite.moonlight.offline.signal.SpatialTemporalSignal;
import io.github.moonlightsuite.moonlight.space.*;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.*;
import java.util.*;
import java.util.function.Function;

public class Moonlight {
    static final DoubleDomain MARGINS = new DoubleDomain();

    enum Distances {
        /** Its special structure for grids. */
        GRID,
        /** Its general structure. */
        GRAPH
    }

    static Distances distances;
    static SpatialModel<Integer> graph;

    public static void main(String[] arguments) throws IOException {
        Iterator<String> words = List.of(arguments).iterator();
        distances = Distances.valueOf(words.next());
        double budget = Double.parseDouble(words.next());

        // A row for each place, with a value for each whole time.
        double[][] values = rows("values.txt");
        var signal = new SpatialTemporalSignal<Double>(values.length);
        for (int time = 0; time < values[0].length; time++) {
            int column = time;
            signal.add(time, place -> values[place][column]);
        }

        graph = graph(values.length);
        var space = new StaticLocationService<>(graph);
        var monitor = formula(words);

        var clock = ManagementFactory.getThreadMXBean();
        double least = Double.POSITIVE_INFINITY;
        SpatialTemporalSignal<Double> result;
        do {
            long start = clock.getCurrentThreadCpuTime();
            result = monitor.monitor(space, signal);
            double seconds = (clock.getCurrentThreadCpuTime() - start) / 1e9;
            least = Math.min(least, seconds);
            budget -= seconds;
        } while (budget > 0);

        System.out.println(least);
        result.valuesAtT(0).forEach(System.out::println);
    }

    static SpatialModel<Integer> graph(int places) throws IOException {
        if (distances == Distances.GRID) {
            int side = (int) Math.sqrt(places);
            return new RegularGridModel<>(side, side, 1);
        }

        var model = new GraphModel<Integer>(places);
        for (double[] edge : rows("edges.txt")) {
            model.add((int) edge[0], (int) edge[2], (int) edge[1]);
        }
        return model;
    }

    static SpatialTemporalMonitor<Integer, Double, Double> formula(Iterator<String> words) {
        String operator = words.next();
        switch (operator) {
            case "low": return atomicMonitor(a -> 0.5 - a);
            case "high": return atomicMonitor(a -> a - 0.5);
            case "not": return notMonitor(formula(words), MARGINS);
            case "and": return andMonitor(formula(words), MARGINS, formula(words));
            case "or": return orMonitor(formula(words), MARGINS, formula(words));
        }

        int low = Integer.parseInt(words.next());
        int high = Integer.parseInt(words.next());
        var first = formula(words);
        return switch (operator) {
            case "F" -> eventuallyMonitor(first, MARGINS, new Interval(low, high));
            case "G" -> globallyMonitor(first, MARGINS, new Interval(low, high));
            case "somewhere" -> somewhereMonitor(first, within(low, high), MARGINS);
            case "everywhere" -> everywhereMonitor(first, within(low, high), MARGINS);
            case "escape" -> escapeMonitor(first, within(low, high), MARGINS);
            case "reach" -> reachMonitor(first, within(low, high), formula(words), MARGINS);
            default -> throw new IllegalArgumentException(operator);
        };
    }

    static Function<SpatialModel<Integer>, DistanceStructure<Integer, ?>> within(int low, int high) {
        // A script would make this again at every time.
        var kept = structure(low, high);
        return model -> kept;
    }

    static DistanceStructure<Integer, ?> structure(int low, int high) {
        if (graph instanceof RegularGridModel<Integer> grid) {
            return new IntManhattanDistanceStructure(low, high, grid);
        }
        return new DefaultDistanceStructure<Integer, Double>(
            Integer::doubleValue, MARGINS, (double) low, (double) high, graph);
    }

    static double[][] rows(String path) throws IOException {
        return Files.readAllLines(Path.of(path)).stream()
            .map(line -> Arrays.stream(line.split(" ")).mapToDouble(Double::parseDouble).toArray())
            .toArray(double[][]::new);
    }
}
