import cc.mallet.topics.LabeledLDA;
import cc.mallet.topics.ParallelTopicModel;
import cc.mallet.topics.TopicInferencer;
import cc.mallet.types.*;
import java.nio.file.*;
import java.util.*;

/**
 * Times MALLET's Labeled LDA without its start-up or file reading.
 *
 * <p>Arguments: training file, test file, words, labels, training sweeps, test sweeps. A line of a
 * file is a document's label numbers, a tab, and its word numbers. The first line of output has the
 * seconds of training and of inference and the peak memory in kB; each later one is a θ.
 */
public class MalletLabeled {
    public static void main(String[] args) throws Exception {
        Alphabet words = numbered(Integer.parseInt(args[2]));
        Alphabet labels = numbered(Integer.parseInt(args[3]));
        InstanceList train = read(args[0], words, labels), test = read(args[1], words, labels);
        double alpha = 50.0 / labels.size(), beta = 0.01;

        LabeledLDA model = new LabeledLDA(alpha, beta);
        model.setRandomSeed(0);
        model.setTopicDisplay(0, 0);
        model.addInstances(train);
        model.setNumIterations(5); // lets the JIT compile the sweep before the clock starts
        model.estimate();
        model.setNumIterations(Integer.parseInt(args[4]));
        long start = System.nanoTime();
        model.estimate();
        double training = (System.nanoTime() - start) / 1e9;

        ParallelTopicModel trained = new ParallelTopicModel(model.getTopicAlphabet(), 50.0, beta);
        trained.data = model.getData();
        trained.alphabet = words;
        trained.numTypes = words.size();
        trained.betaSum = beta * words.size();
        trained.buildInitialTypeTopicCounts();
        TopicInferencer inferencer = trained.getInferencer();
        inferencer.setRandomSeed(0);
        List<double[]> thetas = new ArrayList<>();
        start = System.nanoTime();
        for (Instance document : test) {
            thetas.add(inferencer.getSampledDistribution(document, Integer.parseInt(args[5]), 10, 10));
        }
        System.out.println(training + " " + (System.nanoTime() - start) / 1e9 + " " + peakMemory());
        for (double[] theta : thetas) {
            System.out.println(Arrays.toString(theta).replaceAll("[\\[\\],]", ""));
        }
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
