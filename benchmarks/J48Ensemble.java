import java.io.BufferedReader;
import java.io.FileReader;
import java.io.IOException;
import weka.classifiers.trees.J48;
import weka.core.Instances;
import weka.filters.Filter;
import weka.filters.unsupervised.attribute.Remove;

/**
 * Fits one default J48 for each class attribute that follows the words.
 *
 * Arguments: TRAIN.arff TEST.arff N_WORDS. Prints a line a tree: the seconds that fitting took,
 * the number of nodes, and the class of each test document.
 */
public class J48Ensemble {
    public static void main(String[] arguments) throws Exception {
        Instances train = read(arguments[0]), test = read(arguments[1]);
        int words = Integer.parseInt(arguments[2]);
        for (int target = words; target < train.numAttributes(); target++) {
            Instances known = withTarget(train, words, target);
            Instances unknown = withTarget(test, words, target);
            J48 tree = new J48();
            long start = System.nanoTime();
            tree.buildClassifier(known);
            StringBuilder line = new StringBuilder().append((System.nanoTime() - start) / 1e9);
            line.append(' ').append((int) tree.measureTreeSize());
            for (int i = 0; i < unknown.numInstances(); i++) {
                line.append(' ').append((int) tree.classifyInstance(unknown.instance(i)));
            }
            System.out.println(line);
        }
    }

    static Instances read(String path) throws IOException {
        try (BufferedReader reader = new BufferedReader(new FileReader(path))) {
            return new Instances(reader);
        }
    }

    static Instances withTarget(Instances all, int words, int target) throws Exception {
        Remove keep = new Remove();
        keep.setAttributeIndices("1-" + words + "," + (target + 1));
        keep.setInvertSelection(true);
        keep.setInputFormat(all);
        Instances kept = Filter.useFilter(all, keep);
        kept.setClassIndex(words);
        return kept;
    }
}
