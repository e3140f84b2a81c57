import cc.mallet.topics.LabeledLDA;
import cc.mallet.topics.ParallelTopicModel;
import cc.mallet.topics.TopicInferencer;
import cc.mallet.types.*;
import java.io.*;
import java.nio.file.*;
import java.util.*;

/**
 * Times MALLET's Labeled LDA without its start-up or file reading.
 *
 * <p>Arguments: training file, test file, output file, words, labels, and lists of training sweeps
 * and of test sweeps. A line of a file is a document's label numbers, a tab, and its word numbers.
 * For each pair of sweeps it prints the seconds of training and of inference and the peak memory in
 * kB, and adds every θ to the output file as floats.
 */
public class MalletLabeled {
    static final double ALPHA_SUM = 50.0, BETA = 0.01;

    public static void main(String[] args) throws Exception {
        Alphabet words = numbered(Integer.parseInt(args[3]));
        Alphabet labels = numbered(Integer.parseInt(args[4]));
        InstanceList train = read(args[0], words, labels), test = read(args[1], words, labels);

        // Lets the JIT compile all three loops before the clock starts.
        for (int i = 0; i < 2; i++) {
            LabeledLDA rehearsal = started(train, labels);
            sweep(rehearsal, 5);
            infer(inferencer(rehearsal, words), test, 4);
        }

        long start = System.nanoTime();
        LabeledLDA model = started(train, labels);
        double training = (System.nanoTime() - start) / 1e9;
        int done = 0;
        try (var out = new DataOutputStream(new BufferedOutputStream(new FileOutputStream(args[2])))) {
            for (int sweeps : numbers(args[5])) {
                start = System.nanoTime();
                sweep(model, sweeps - done);
                training += (System.nanoTime() - start) / 1e9;
                done = sweeps;
                TopicInferencer inferencer = inferencer(model, words);
                for (int testSweeps : numbers(args[6])) {
                    start = System.nanoTime();
                    List<double[]> thetas = infer(inferencer, test, testSweeps);
                    System.out.println(training + " " + (System.nanoTime() - start) / 1e9 + " " + peakMemory());
                    for (double[] theta : thetas) for (double share : theta) out.writeFloat((float) share);
                }
            }
        }
    }

    static LabeledLDA started(InstanceList train, Alphabet labels) {
        LabeledLDA model = new LabeledLDA(ALPHA_SUM / labels.size(), BETA);
        model.setRandomSeed(0);
        model.setTopicDisplay(0, 0);
        model.addInstances(train);
        return model;
    }

    static void sweep(LabeledLDA model, int sweeps) throws IOException {
        model.setNumIterations(sweeps);
        model.estimate();
    }

    static TopicInferencer inferencer(LabeledLDA model, Alphabet words) {
        ParallelTopicModel trained = new ParallelTopicModel(model.getTopicAlphabet(), ALPHA_SUM, BETA);
        trained.data = model.getData();
        trained.alphabet = words;
        trained.numTypes = words.size();
        trained.betaSum = BETA * words.size();
        trained.buildInitialTypeTopicCounts();
        TopicInferencer inferencer = trained.getInferencer();
        inferencer.setRandomSeed(0);
        return inferencer;
    }

    static List<double[]> infer(TopicInferencer inferencer, InstanceList test, int sweeps) {
        List<double[]> thetas = new ArrayList<>();
        for (Instance document : test) {
            thetas.add(inferencer.getSampledDistribution(document, sweeps, 1, sweeps / 2));
        }
        return thetas;
    }

    static Alphabet numbered(int size) {
        Alphabet alphabet = new Alphabet();
        for (int i = 0; i < size; i++) alphabet.lookupIndex(Integer.toString(i));
        return alphabet;
    }

    static InstanceList read(String path, Alphabet words, Alphabet labels) throws Exception {
        InstanceList documents = new InstanceList(words, labels);
        for (String line : Files.readAllLines(Paths.get(path))) {
            String[] parts = line.split("\t", -1);
            FeatureSequence tokens = new FeatureSequence(words, numbers(parts[1]));
            documents.add(new Instance(tokens, new FeatureVector(labels, numbers(parts[0])), null, null));
        }
        return documents;
    }

    static int[] numbers(String text) {
        return Arrays.stream(text.split(" ")).filter(s -> !s.isEmpty()).mapToInt(Integer::parseInt).toArray();
    }

    static String peakMemory() throws Exception {
        Path status = Paths.get("/proc/self/status");
        if (!Files.exists(status)) return "nan";
        return Files.readString(status).replaceAll("(?s).*VmHWM:\\s*(\\d+).*", "$1");
    }
}
