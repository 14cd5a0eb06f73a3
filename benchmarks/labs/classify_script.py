"""The classify lab's job, as one would write it with scikit-learn: MODEL LAYOUT TRAIN... [--test TEST]"""

import argparse


def read(names: list[str], layout: str) -> list[tuple[str, str]]:
    examples = []
    for name in names:
        with open(name, encoding="utf-8", errors="replace", newline="\n") as lines:
            for line in lines:
                left, right = line.strip().split(" " if layout == "trec" else "\t", 1)
                examples.append((left, right) if layout == "text-label" else (right, left.partition(":")[0]))
    return examples


def main() -> None:
    from sklearn.feature_extraction.text import CountVectorizer
    from sklearn.metrics import accuracy_score

    parser = argparse.ArgumentParser()
    parser.add_argument("model")
    parser.add_argument("layout", choices=["label-text", "text-label", "trec"])
    parser.add_argument("train", nargs="+")
    parser.add_argument("--test", nargs="*", default=[])
    given = parser.parse_args()
    train, test = read(given.train, given.layout), read(given.test, given.layout)
    if not test:
        train, test = [each for at, each in enumerate(train) if at % 5 != 4], train[4::5]
    if given.model == "naive-bayes":
        from sklearn.naive_bayes import MultinomialNB

        model = MultinomialNB()
    else:
        from sklearn.linear_model import LogisticRegression, Perceptron, SGDClassifier

        model = {
            "perceptron": Perceptron(),
            "voted-perceptron": SGDClassifier(  # it has no voted one; the averaged one is the usual stand-in
                "perceptron", penalty=None, learning_rate="constant", eta0=1, average=True, random_state=0
            ),
            "logistic-regression": LogisticRegression(),
        }[given.model]
    vectorizer = CountVectorizer()
    model.fit(vectorizer.fit_transform(text for text, _ in train), [label for _, label in train])
    print(accuracy_score([label for _, label in test], model.predict(vectorizer.transform(text for text, _ in test))))


if __name__ == "__main__":
    main()
